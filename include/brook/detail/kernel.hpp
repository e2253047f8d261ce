// What a generated file tells the runtime about each of its kernels. Not for users.
#ifndef BROOK_DETAIL_KERNEL_HPP
#define BROOK_DETAIL_KERNEL_HPP

namespace freshet {

namespace cpu {
struct CompiledKernel;  // brook/detail/cpu_abi.hpp
}

/// A constant aggregate, so that a kernel can be called during static initialisation.
struct KernelImage {
    const char* ir;  ///< The kernel's variants and then its compounds, printed.
    const cpu::CompiledKernel* variants;  ///< The machine code of each, in the same order.
    mutable void* loaded;                 ///< Null at first; the runtime's own.
};

}  // namespace freshet

#endif
