void main() {
    fragment = vec4(encoded(printed()), NOBODY);
}
