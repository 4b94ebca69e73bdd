/* Clang's stdint.h, with the "fast" types as wide as MSVC and glibc make them. */
#pragma once

#define int_fast16_t __narrow_int_fast16_t
#define uint_fast16_t __narrow_uint_fast16_t
#define int_fast32_t __narrow_int_fast32_t
#define uint_fast32_t __narrow_uint_fast32_t
#include_next <stdint.h>
#undef int_fast16_t
#undef uint_fast16_t
#undef int_fast32_t
#undef uint_fast32_t

#ifdef __LP64__
typedef long int_fast16_t, int_fast32_t;
typedef unsigned long uint_fast16_t, uint_fast32_t;
#else
typedef int int_fast16_t, int_fast32_t;
typedef unsigned uint_fast16_t, uint_fast32_t;
#endif

/* mingw-w64's own gives size_t too, and its directxmath.h counts on that. */
#ifdef __MINGW32__
#include <stddef.h>
#endif
