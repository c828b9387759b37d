// v_chart: the place on the markings, how far the skin faces up, and metres up the arm.
uniform sampler2D markings;
uniform sampler2D grain;
uniform vec3 nails;
uniform float creases;
uniform float flush;
uniform vec4 grain_strengths;
uniform vec3 grain_place;
uniform vec3 sleeve;
uniform float cuff;
uniform vec3 band;
uniform vec2 band_span;
uniform vec3 highlight;
uniform float shininess;
uniform float owner;

const float HAND_ENDS = 0.008;
const vec3 BLOOD = vec3(0.9, 1.0, 0.45);  // what it absorbs

float beyond(float edge) {
    return clamp((v_chart.w - edge) / (fwidth(v_chart.w) + 1e-6) + 0.5, 0.0, 1.0);
}

void main() {
    vec4 marks = texture(markings, v_chart.xy);
    vec2 unrolled = v_chart.xy + vec2(0.02, 0.013) * v_chart.z;
    vec4 noise = texture(grain, unrolled * grain_place.z + grain_place.xy) - vec4(0.5, 0.5, 0.5, 0.0);

    float up = clamp(0.5 + 2.0 * v_chart.z, 0.0, 1.0);
    float dark = creases * mix(marks.r, marks.g, up) + dot(noise.gba, grain_strengths.gba);
    float blood = flush * marks.a + noise.r * grain_strengths.r;
    vec3 colour = v_tint * (1.0 - dark * vec3(1.0, 1.0, 0.85)) * (1.0 - blood * BLOOD);
    float nail = marks.b * clamp(4.0 * v_chart.z - 0.6, 0.0, 1.0);
    colour = mix(colour, nails * (1.0 - 1.2 * nail * (1.0 - nail)), nail);

    float clothed = beyond(cuff);
    colour = mix(colour, band, beyond(band_span.x) - beyond(band_span.y));
    colour = mix(colour, sleeve * (1.0 + noise.r + noise.g), clothed);

    // Schlick's stand-in for a power.
    float lobe = v_facing / (shininess - shininess * v_facing + v_facing);
    float shine = lobe * lobe * v_shares.x * (1.0 - clothed) * (1.0 + nail - 3.0 * dark);
    vec3 light = colour * incoming() + highlight * shine;
    fragment = vec4(encoded(light), v_chart.w < HAND_ENDS ? owner : NOBODY);
}
