"""What the processor can run. Built without special flags, so it loads anywhere."""

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GNUC__)
    static int runs_avx2(void) {
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    }
    static int runs_avx512(void) {
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")
            && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    }
    #elif defined(_M_X64)
    #include <intrin.h>
    /* The processor must have the features, and the system must save their registers. */
    static int runs(unsigned features, unsigned registers) {
        const unsigned fma_and_xsave = 1u << 12 | 1u << 27;
        int info[4];
        __cpuid(info, 1);
        if ((info[2] & fma_and_xsave) != fma_and_xsave) return 0;
        if ((_xgetbv(0) & registers) != registers) return 0;
        __cpuidex(info, 7, 0);
        return (info[1] & features) == features;
    }
    static int runs_avx2(void) { return runs(1u << 5, 0x06); }
    static int runs_avx512(void) { return runs(3u << 16 | 1u << 28 | 3u << 30, 0xe6); }
    #else
    static int runs_avx2(void) { return 0; }
    static int runs_avx512(void) { return 0; }
    #endif
    """
    bint runs_avx2()
    bint runs_avx512()


def runnable_instruction_sets():
    """Names of the builds that this processor runs, slowest first."""
    names = ["baseline"]
    if runs_avx2():
        names.append("avx2")
        if runs_avx512():
            names.append("avx512")
    return names
