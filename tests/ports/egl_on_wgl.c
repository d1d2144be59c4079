/* The EGL calls that tests/gl/headless.c makes, on WGL, so that the GL tests run as they are. The
 * display and each surface are the device context of a hidden window. */
#include <windows.h>

#define EGLAPI
#include <EGL/egl.h>
#include <GL/gl.h>
#include <GL/wglext.h>
#include <stdio.h>
#include <string.h>

static thread_local EGLenum bound_api;
static PFNWGLCREATECONTEXTATTRIBSARBPROC create_context;
static HGLRC first_context;

static HDC open_window(int width, int height)
{
    const PIXELFORMATDESCRIPTOR format = {.nSize = sizeof format,
                                          .nVersion = 1,
                                          .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL |
                                                     PFD_DOUBLEBUFFER,
                                          .cColorBits = 32,
                                          .cAlphaBits = 8,
                                          .cDepthBits = 24,
                                          .cStencilBits = 8};
    const HDC window = GetDC(CreateWindowA("STATIC", "", WS_POPUP, 0, 0, width, height, nullptr,
                                           nullptr, nullptr, nullptr));
    SetPixelFormat(window, ChoosePixelFormat(window, &format), &format);
    return window;
}

/* Wine exposes only desktop GL functions, in a desktop context. Mesa uses the same ones for ES. */
static PROC find_es_function(const char *name)
{
    char plain[128];
    const char *suffix = strstr(name, "EXT");
    snprintf(plain, sizeof plain, "%.*s", (int)(suffix ? (size_t)(suffix - name) : strlen(name)),
             name);
    const HDC surface = wglGetCurrentDC();
    const HGLRC context = wglGetCurrentContext();
    wglMakeCurrent(surface, first_context);
    const PROC found = wglGetProcAddress(plain);
    wglMakeCurrent(surface, context);
    return found;
}

__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char *name)
{
    /* wglGetProcAddress has only what came after GL 1.1. */
    PROC found = GetProcAddress(GetModuleHandleA("opengl32.dll"), name);
    if (!found)
        found = wglGetProcAddress(name);
    if (!found && bound_api == EGL_OPENGL_ES_API && wglGetCurrentContext())
        found = find_es_function(name);
    return (__eglMustCastToProperFunctionPointerType)found;
}

EGLDisplay eglGetPlatformDisplay([[maybe_unused]] EGLenum platform, [[maybe_unused]] void *native,
                                 const EGLAttrib *)
{
    static HDC display;
    if (!display)
        display = open_window(8, 8);
    return display;
}

/* WGL's extensions can be found only through a context made without them. */
EGLBoolean eglInitialize(EGLDisplay display, [[maybe_unused]] EGLint *major,
                         [[maybe_unused]] EGLint *minor)
{
    if (!first_context && wglMakeCurrent(display, first_context = wglCreateContext(display))) {
        create_context =
            (PFNWGLCREATECONTEXTATTRIBSARBPROC)eglGetProcAddress("wglCreateContextAttribsARB");
        wglMakeCurrent(nullptr, nullptr);
    }
    return create_context != nullptr;
}

/* The only config is open_window's pixel format. */
EGLBoolean eglChooseConfig(EGLDisplay, [[maybe_unused]] const EGLint *attributes, EGLConfig *,
                           [[maybe_unused]] EGLint capacity, EGLint *count)
{
    *count = 1;
    return true;
}

EGLBoolean eglBindAPI(EGLenum api)
{
    bound_api = api;
    return true;
}

EGLSurface eglCreatePbufferSurface(EGLDisplay, EGLConfig, const EGLint *size)
{
    return open_window(size[1], size[3]);
}

EGLBoolean eglDestroySurface(EGLDisplay, EGLSurface surface)
{
    return DestroyWindow(WindowFromDC(surface)) != FALSE;
}

EGLContext eglCreateContext(EGLDisplay display, [[maybe_unused]] EGLConfig config,
                            EGLContext shared, const EGLint *attributes)
{
    static const int core[] = {WGL_CONTEXT_MAJOR_VERSION_ARB, 3, WGL_CONTEXT_MINOR_VERSION_ARB, 3,
                               0};
    static const int es[] = {WGL_CONTEXT_MAJOR_VERSION_ARB, 2, WGL_CONTEXT_PROFILE_MASK_ARB,
                             WGL_CONTEXT_ES2_PROFILE_BIT_EXT, 0};
    if (bound_api == EGL_OPENGL_ES_API)
        return create_context(display, shared, es);
    return create_context(display, shared, attributes[0] != EGL_NONE ? core : nullptr);
}

EGLBoolean eglDestroyContext(EGLDisplay, EGLContext context)
{
    return wglDeleteContext(context) != FALSE;
}

EGLBoolean eglMakeCurrent(EGLDisplay, EGLSurface draw, EGLSurface, EGLContext context)
{
    return wglMakeCurrent(draw, context) != FALSE;
}

EGLContext eglGetCurrentContext(void)
{
    return wglGetCurrentContext();
}
