/* What every passclock header shares: linkage, PCLK_DISABLE and the capture flag. */
#ifndef PASSCLOCK_BASE_H
#define PASSCLOCK_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* With PCLK_DISABLE every function is an empty inline and nothing needs linking. PCLK_STUB gives
 * a declaration the value it returns in such a build. Define PCLK_STATIC on Windows when linking
 * the static library; pkg-config, Meson and CMake do it for you. */
#ifdef PCLK_DISABLE
#define PCLK_API static inline
#define PCLK_STUB(result) \
    {                     \
        return result;    \
    }                     \
    struct pclk_desc
#else
#define PCLK_STUB(result)
#if defined(_WIN32) && defined(PCLK_STATIC)
#define PCLK_API
#elif defined(_WIN32) && defined(PCLK_BUILDING)
#define PCLK_API __declspec(dllexport)
#elif defined(_WIN32)
#define PCLK_API __declspec(dllimport)
#else
#define PCLK_API __attribute__((visibility("default")))
#endif
#endif

/* The most frequent calls bypass the PLT. Clang, which defines __GNUC__ as 4, has no such
 * attribute. */
#if defined(__GNUC__) && __GNUC__ >= 6 && defined(__x86_64__) && defined(__ELF__) && \
    !defined(PCLK_DISABLE)
#define PCLK_HOT_API_ __attribute__((noplt)) PCLK_API
#else
#define PCLK_HOT_API_ PCLK_API
#endif

#ifdef __cplusplus
#define PCLK_LINKAGE_BEGIN_ extern "C" {
#define PCLK_LINKAGE_END_ }
#else
#define PCLK_LINKAGE_BEGIN_
#define PCLK_LINKAGE_END_
#endif

/* Initialises a descriptor to its defaults, without a warning in either C11 or C++11. */
/* clang-format off */
#ifdef __cplusplus
#define PCLK_ZERO_INIT {}
#else
#define PCLK_ZERO_INIT {0}
#endif
/* clang-format on */

/* The stubs ignore their parameters, which must not warn in the game's build. */
#ifdef __GNUC__
#define PCLK_DECLS_BEGIN                                                                    \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunused-parameter\"") \
        PCLK_LINKAGE_BEGIN_
#define PCLK_DECLS_END PCLK_LINKAGE_END_ _Pragma("GCC diagnostic pop")
#define PCLK_INLINE_ __attribute__((no_instrument_function)) inline
#if defined(__MINGW32__) && !defined(__clang__) /* where plain printf is Microsoft's, without %zu \
                                                 */
#define PCLK_PRINTF(format_index, first_argument_index) \
    __attribute__((format(gnu_printf, format_index, first_argument_index)))
#else
#define PCLK_PRINTF(format_index, first_argument_index) \
    __attribute__((format(printf, format_index, first_argument_index)))
#endif
#else
#define PCLK_DECLS_BEGIN \
    __pragma(warning(push)) __pragma(warning(disable : 4100)) PCLK_LINKAGE_BEGIN_
#define PCLK_DECLS_END PCLK_LINKAGE_END_ __pragma(warning(pop))
#define PCLK_INLINE_ inline
#define PCLK_PRINTF(format_index, first_argument_index)
#endif

PCLK_DECLS_BEGIN

typedef enum pclk_status {
    PCLK_OK = 0,
    PCLK_ERROR_INVALID,    /* an invalid argument, command or name */
    PCLK_ERROR_STATE,      /* invalid in this state, such as before pclk_init */
    PCLK_ERROR_RESOURCES,  /* out of memory, threads or table capacity */
    PCLK_ERROR_IO,         /* a file could not be created or written */
    PCLK_ERROR_UNSUPPORTED /* not in this build, or not on this driver */
} pclk_status;

/* True while capture is on. One load, no call. Threads: any. */
#ifdef PCLK_DISABLE
static PCLK_INLINE_ bool pclk_is_active(void)
{
    return false;
}
#else
extern PCLK_API uint32_t pclk_capture_epoch_;
static PCLK_INLINE_ bool pclk_is_active(void)
{
#ifdef __GNUC__
    return __atomic_load_n(&pclk_capture_epoch_, __ATOMIC_RELAXED) != 0;
#else
    return *(const volatile uint32_t *)&pclk_capture_epoch_ != 0;
#endif
}
#endif

PCLK_DECLS_END

#endif
