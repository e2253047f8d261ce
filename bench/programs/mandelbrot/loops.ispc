// Inner loops for openmp.cpp built with -DWITH_ISPC.

export void membership_row(uniform int nx, const uniform float re[], const uniform float im[],
                           uniform float pan, uniform float inside[])
{
    foreach (i = 0 ... nx) {
        const float cx = re[i] + pan, cy = im[i];
        float x = cx, y = cy;
#pragma unroll
        for (uniform int trip = 0; trip < 40; trip++) {
            const float next = x * x - y * y + cx;
            y = 2.0f * x * y + cy;
            x = next;
        }
        inside[i] = x * x + y * y < 4.0f ? 1.0f : 0.0f;
    }
}
