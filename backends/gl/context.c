#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* glad compares its copies of the extension names without checking that they were allocated. */
static int compare_allocated(const char *copy, const char *name)
{
    return copy ? strcmp(copy, name) : 1;
}

#undef strcmp
#define strcmp compare_allocated
#define GLAD_GL_IMPLEMENTATION
#include "backends/gl/context.h"
#undef strcmp

static GLADapiproc load_function(void *user_data, const char *name)
{
    const pclk_gl_desc *desc = user_data;
    if (desc->get_function)
        return desc->get_function(name);
    const union {
        void *object;
        GLADapiproc function;
    } address = {desc->get_proc(name)};
    return address.function;
}

static void alias_es_queries(GladGLContext *gl)
{
    gl->GenQueries = gl->GenQueriesEXT;
    gl->DeleteQueries = gl->DeleteQueriesEXT;
    gl->IsQuery = gl->IsQueryEXT;
    gl->BeginQuery = gl->BeginQueryEXT;
    gl->EndQuery = gl->EndQueryEXT;
    gl->QueryCounter = gl->QueryCounterEXT;
    gl->GetQueryiv = gl->GetQueryivEXT;
    gl->GetQueryObjectuiv = gl->GetQueryObjectuivEXT;
    gl->GetQueryObjectui64v = gl->GetQueryObjectui64vEXT;
}

static bool has_fixed_function(const pclk_gl_context *context)
{
    if (context->is_es)
        return false;
    if (context->version < 30)
        return true;
    if (pclk_gl_get_integer(context, GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT)
        return false;
    if (context->version < 32)
        return context->version == 30 || context->gl.ARB_compatibility;
    return pclk_gl_get_integer(context, GL_CONTEXT_PROFILE_MASK) &
           GL_CONTEXT_COMPATIBILITY_PROFILE_BIT;
}

bool pclk_gl_context_load(pclk_gl_context *context, const pclk_gl_desc *desc)
{
    pclk_gl_desc loader = *desc;
    const PFNGLGETSTRINGPROC get_string = (PFNGLGETSTRINGPROC)load_function(&loader, "glGetString");
    const char *version_text = get_string ? (const char *)get_string(GL_VERSION) : nullptr;
    if (!version_text)
        return false;

    static const char es_prefix[] = "OpenGL ES";
    *context = (pclk_gl_context){.is_es = !strncmp(version_text, es_prefix, sizeof es_prefix - 1)};
    const int version = context->is_es
                            ? pclk_glad_load_gles_with(&context->gl, load_function, &loader)
                            : pclk_glad_load_gl_with(&context->gl, load_function, &loader);
    if (!version || !context->gl.GetIntegerv)
        return false;
    context->version = GLAD_VERSION_MAJOR(version) * 10 + GLAD_VERSION_MINOR(version);
    context->has_fixed_function = has_fixed_function(context);
    if (context->is_es && context->gl.EXT_disjoint_timer_query)
        alias_es_queries(&context->gl);
    return true;
}
