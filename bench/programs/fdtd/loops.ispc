// Inner loops for openmp.cpp built with -DWITH_ISPC.

typedef const uniform float In;
typedef uniform float InOut;

export void update_h_row(uniform int nx, In Ez[], In Ez_up[], In Chxh[], In Chxe[], In Chyh[],
                         In Chye[], In kx[], In bx[], In cx[], In ky, In by, In cy,
                         InOut Hx[], InOut Hy[], InOut psiHxy[], InOut psiHyx[])
{
#define H_CELL(Real, right) \
    const Real dx = Ez[right] - Ez[x], dy = Ez_up[x] - Ez[x]; \
    const Real pxy = by * psiHxy[x] + cy * dy; \
    const Real pyx = bx[x] * psiHyx[x] + cx[x] * dx; \
    psiHxy[x] = pxy; \
    psiHyx[x] = pyx; \
    Hx[x] = Chxh[x] * Hx[x] - Chxe[x] * (ky * dy + pxy); \
    Hy[x] = Chyh[x] * Hy[x] + Chye[x] * (kx[x] * dx + pyx);
    foreach (x = 0 ... nx - 1) { H_CELL(float, x + 1) }
    const uniform int x = nx - 1;
    H_CELL(uniform float, x)
}

export void update_e_row(uniform int nx, In Hx[], In Hx_down[], In Hy[], In Ceze[], In Cezh[],
                         In Cs[], In source, In kx[], In bx[], In cx[], In ky, In by, In cy,
                         InOut Ez[], InOut psiEzx[], InOut psiEzy[])
{
#define E_CELL(Real, left) \
    const Real dx = Hy[x] - Hy[left], dy = Hx[x] - Hx_down[x]; \
    const Real pzx = bx[x] * psiEzx[x] + cx[x] * dx; \
    const Real pzy = by * psiEzy[x] + cy * dy; \
    psiEzx[x] = pzx; \
    psiEzy[x] = pzy; \
    Ez[x] = Ceze[x] * Ez[x] + Cezh[x] * (kx[x] * dx + pzx - ky * dy - pzy) + Cs[x] * source;
    // Eight cells are peeled on the left so that the main loop's stores are aligned.
    const uniform int head = min(8, nx);
    for (uniform int x = 0; x < head; x++) { E_CELL(uniform float, max(x - 1, 0)) }
    foreach (x = head ... nx) { E_CELL(float, x - 1) }
}
