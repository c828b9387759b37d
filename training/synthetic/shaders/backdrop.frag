// Averages the foreground's four samples, with the backdrop wherever one of them is empty.
// In software this is twice as fast as drawing the backdrop with the foreground.
uniform sampler2DMS foreground;

void main() {
    vec3 behind = encoded(printed());
    vec4 total = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        vec4 front = texelFetch(foreground, ivec2(gl_FragCoord.xy), i);
        total += front == vec4(0.0) ? vec4(behind, NOBODY) : front;
    }
    fragment = total / 4.0;
}
