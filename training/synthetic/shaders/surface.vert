#version 330

// The lens model has been applied already: `projected` is in clip space.
in vec4 projected;
in vec3 position;
in vec3 normal;
in vec3 diffuse;
in vec2 shares;  // of the key light and of the projector's dots
in vec4 chart;
in vec3 tint;

uniform vec3 eye;
uniform vec3 key_direction;
uniform vec3 lamp_position;
uniform float dot_scale;

out vec3 v_diffuse;
out vec2 v_shares;
out vec4 v_chart;
out vec3 v_tint;
out float v_facing;
out vec3 v_from_lamp;

void main() {
    gl_Position = projected;
    v_diffuse = diffuse;
    v_shares = shares;
    v_chart = chart;
    v_tint = tint;
    v_facing = max(dot(normal, normalize(normalize(eye - position) + key_direction)), 0.0);
    v_from_lamp = (position - lamp_position) * vec3(dot_scale, dot_scale, 1.0);
}
