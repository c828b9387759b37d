#version 330

uniform sampler2DMS depths;
in ivec2 pixel;
out float depth;

void main() {
    depth = texelFetch(depths, pixel, 0).r;
}
