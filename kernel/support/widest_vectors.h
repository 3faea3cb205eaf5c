#pragma once

// ASSAY_ON_WIDEST_VECTORS compiles a function once for each SIMD width (function multiversioning), and the
// dynamic loader picks the widest that the CPU supports. The macro is empty under ThreadSanitizer, because
// the loader makes this choice before the sanitizer has started, which the sanitizer does not support.
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define ASSAY_ON_WIDEST_VECTORS
#endif
#endif

#ifndef ASSAY_ON_WIDEST_VECTORS
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define ASSAY_ON_WIDEST_VECTORS [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define ASSAY_ON_WIDEST_VECTORS
#endif
#endif
