// Shared by the fragment shaders. DOTS is defined when the projector is on.
in vec3 v_diffuse;
in vec2 v_shares;
in vec4 v_chart;
in vec3 v_tint;
in float v_facing;
in vec3 v_from_lamp;

uniform sampler2D dots;
uniform sampler2D picture;

out vec4 fragment;  // alpha says whose hand this is
const float NOBODY = 0.5;

vec3 incoming() {
#ifdef DOTS
    return v_diffuse + v_shares.y * texture(dots, v_from_lamp.xy / v_from_lamp.z).r;
#else
    return v_diffuse;
#endif
}

// The square root spends the eight bits as a camera does.
vec3 encoded(vec3 light) {
    return sqrt(max(light, 1e-4));
}

// For scenery, v_chart holds the place on the picture and how much of the picture shows.
vec3 printed() {
    vec3 ink = texture(picture, v_chart.xy).rgb;
    return mix(v_tint, ink * ink, v_chart.z) * incoming();
}
