// Inner loops for openmp.cpp built with -DWITH_ISPC.

typedef const uniform float In;
typedef uniform float Out;

export void saxpy(uniform int n, uniform float gain, In x[], In y[], Out result[])
{
    foreach (i = 0 ... n) result[i] = gain * x[i] + y[i];
}

export void offset(uniform int n, In x[], uniform float amount, Out result[])
{
    foreach (i = 0 ... n) result[i] = x[i] + amount;
}

export void multiply(uniform int n, In x[], In y[], Out result[])
{
    foreach (i = 0 ... n) result[i] = x[i] * y[i];
}

export void limit(uniform int n, In x[], uniform float low, uniform float high, Out result[])
{
    foreach (i = 0 ... n) result[i] = min(max(x[i], low), high);
}

export void blend(uniform int n, In x[], In y[], uniform float weight, Out result[])
{
    foreach (i = 0 ... n) result[i] = x[i] + weight * (y[i] - x[i]);
}

export void square(uniform int n, In x[], Out result[])
{
    foreach (i = 0 ... n) result[i] = x[i] * x[i];
}

export uniform float add_up(uniform int n, In x[])
{
    float sum = 0.0f;
    foreach (i = 0 ... n) sum += x[i];
    return reduce_add(sum);
}
