// Inner loops for openmp.cpp built with -DWITH_ISPC.

#define CELL(left, x, right) \
    next[x] = row[x] + rate * ((row[left] + row[right]) + (below[x] + above[x]) - 4.0f * row[x])

export void diffuse_row(uniform int nx, const uniform float below[], const uniform float row[],
                        const uniform float above[], uniform float rate, uniform float next[])
{
    // Eight cells are peeled on the left so that the main loop's stores are aligned.
    const uniform int head = min(8, nx - 1);
    for (uniform int x = 0; x < head; x++) CELL(max(x - 1, 0), x, x + 1);
    foreach (x = head ... nx - 1) CELL(x - 1, x, x + 1);
    CELL(max(nx - 2, 0), nx - 1, nx - 1);
}
