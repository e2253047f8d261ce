// Inner loops for openmp.cpp built with -DWITH_ISPC.

// Abramowitz and Stegun, formula 26.2.17.
static inline float normal_cdf(float d)
{
    const float k = 1.0f / (1.0f + 0.2316419f * abs(d));
    const float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f +
                         k * (-1.821255978f + k * 1.330274429f))));
    const float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

export void price(uniform int n, const uniform float spot[], const uniform float strike[],
                  const uniform float years[], uniform float rate, uniform float volatility,
                  uniform float call[], uniform float put[])
{
    foreach (i = 0 ... n) {
        const float spread = volatility * sqrt(years[i]);
        const float drift = (rate + 0.5f * volatility * volatility) * years[i];
        const float d1 = (log(spot[i] / strike[i]) + drift) / spread;
        const float discounted = strike[i] * exp(-rate * years[i]);
        const float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
        call[i] = spot[i] * n1 - discounted * n2;
        put[i] = discounted * (1.0f - n2) - spot[i] * (1.0f - n1);
    }
}
