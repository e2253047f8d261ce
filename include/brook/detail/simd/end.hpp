// Ends what begin.hpp started. Not for users.

#ifdef __clang__
#if FRESHET_SIMD_LANES != 4
#pragma clang attribute pop
#endif
#pragma float_control(pop)
#else
#pragma GCC pop_options
#endif
#pragma GCC diagnostic pop

#undef FRESHET_OPTIMISE
#undef FRESHET_SIMD_LANES
