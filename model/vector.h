/* For loops that are written so that the compiler can use vector instructions. */
#pragma once

/* Compiled also for processors with wider vectors, where the linker can choose at start-up. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_ADDRESS__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif
