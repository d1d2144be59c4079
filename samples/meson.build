# Name to executable, for the tests.
sample_programs = {}

samples_option = get_option('samples').disable_auto_if(not sdl2_dep.found())
if not samples_option.allowed() or not cc.has_header('stb/stb_image_write.h', required: samples_option)
  subdir_done()
endif

sample_glslang = find_program('glslangValidator', required: have_vulkan and samples_option.enabled())
have_vulkan_sample = have_vulkan and sample_glslang.found()
subdir('shaders')

renderers = {}
if have_gl
  sample_glad = custom_target(
    output: 'sample-glad.h',
    command: [find_program('generate-glad.py'), glad, '@OUTPUT@'],
  )
  renderers += {'gl': declare_dependency(sources: ['gl/renderer.c', sample_glad])}
endif
if have_vulkan_sample
  renderers += {
    'vulkan': declare_dependency(
      sources: [
        'vulkan/device.c',
        'vulkan/pipeline.c',
        'vulkan/renderer.c',
        'vulkan/passes.c',
        'vulkan/swapchain.c',
        spirv_headers,
      ],
      dependencies: vulkan_dep,
    ),
  }
endif

# The plain samples have passclock compiled out, for `passclock run`.
disabled_dep = declare_dependency(compile_args: '-DPCLK_DISABLE', include_directories: public_include)
variants = {'': passclock_dep, '-plain': disabled_dep}
if have_functions
  variants += {'-functions': declare_dependency(dependencies: [passclock_dep, functions_dep])}
endif

# With a static passclock, the plugin must find the game's copy rather than bring its own.
passclock_is_static = get_option('default_library') == 'static'
png_library = static_library('sample-png', 'common/png.c', override_options: 'b_sanitize=none')

foreach suffix, profiler_dep : variants
  plugin = shared_module(
    'sample-weather' + suffix,
    'weather.c',
    name_prefix: '',
    name_suffix: 'so',
    dependencies: [
      libc_deps,
      profiler_dep.partial_dependency(
        compile_args: true,
        includes: true,
        links: not passclock_is_static,
      ),
    ],
  )
  foreach api, renderer_dep : renderers
    name = 'sample-' + api + suffix
    if name == 'sample-vulkan-functions'
      continue
    endif
    sample_programs += {
      name: executable(
        name,
        'common/game.c',
        'common/main.c',
        'common/options.c',
        'common/scene.c',
        c_args: [
          '-DSAMPLE_NAME="@0@"'.format(name),
          '-DWEATHER_PLUGIN_FILE="@0@.so"'.format(plugin.name()),
        ],
        include_directories: 'shaders',
        dependencies: [profiler_dep, renderer_dep, sdl2_dep, libc_deps],
        link_with: png_library,
        link_depends: plugin,
        export_dynamic: passclock_is_static,
      ),
    }
  endforeach
endforeach

libgl_dep = dependency('gl', required: have_gl and samples_option.enabled())
if have_gl and libgl_dep.found()
  sample_programs += {
    'sample-minimal': executable(
      'sample-minimal',
      'minimal.c',
      dependencies: [passclock_dep, sdl2_dep, libgl_dep],
    ),
  }
endif

glfw_dep = dependency('glfw3', version: '>=3.3', required: get_option('glfw'), include_type: 'system')
imgui_dep = dependency('imgui', required: get_option('imgui'), include_type: 'system')
have_imgui = imgui_dep.found() and add_languages('cpp', required: get_option('imgui'), native: false)
if have_gl and libgl_dep.found() and glfw_dep.found() and have_imgui
  sample_programs += {
    'sample-imgui': executable(
      'sample-imgui',
      'imgui.cpp',
      cpp_args: cpp23_args,
      dependencies: [passclock_dep, glfw_dep, imgui_dep, libgl_dep],
    ),
  }
endif
