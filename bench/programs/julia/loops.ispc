// Inner loops for openmp.cpp built with -DWITH_ISPC.

export void escape_row(uniform int nx, uniform float left, uniform float pitch, uniform float y0,
                       uniform float cx, uniform float cy, uniform float most,
                       uniform float count[])
{
    foreach (i = 0 ... nx) {
        float x = left + pitch * i, y = y0, n = 0.0f;
        while (and(n < most, x * x + y * y < 4.0f)) {
            // Escaped lanes may run on: only n is read afterwards.
            unmasked {
                float next = x * x - y * y + cx;
                y = 2.0f * x * y + cy;
                x = next;
            }
            n += 1.0f;
        }
        count[i] = n;
    }
}
