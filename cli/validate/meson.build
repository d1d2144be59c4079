# The checks build anywhere. Each API's device needs SDL2, and Vulkan's its shaders compiled.
cli_sources += files(
  'checks.c',
  'stall.c',
  'shaders.c',
  'conditions.c',
  'affinity.c',
  'device.c',
  'game.c',
  'json.c',
  'sequential_test.c',
  'validation_result.c',
  'sampling.c',
  'table.c',
  'reference_time.c',
  'validate.c',
  'verdict.c',
)

validate_sdl2_dep = dependency('sdl2', required: false, include_type: 'system')
validate_glslang = find_program('glslangValidator', required: false)
validate_has_gl = validate_sdl2_dep.found() and have_gl
validate_has_vulkan = validate_sdl2_dep.found() and have_vulkan and validate_glslang.found()

if validate_has_gl or validate_has_vulkan
  cli_sources += files('window.c')
  cli_deps += validate_sdl2_dep
endif

if validate_has_gl
  cli_sources += files('gl.c')
  validate_glsl = configuration_data()
  validate_glsl.set_quoted('WORKLOAD_GLSL', import('fs').read('workload.glsl').replace('\n', '\\n'))
  configure_file(output: 'workload_glsl.h', configuration: validate_glsl)
  cli_deps += [glad_dep, declare_dependency(compile_args: '-DVALIDATE_GL')]
endif

if validate_has_vulkan
  cli_sources += files(
    'bootstrap/context.c',
    'bootstrap/objects.c',
    'bootstrap/swapchain.c',
    'vulkan.c',
  )
  foreach stage : ['vert', 'frag', 'comp']
    cli_sources += custom_target(
      input: 'workload.glsl',
      output: 'workload_@0@.h'.format(stage),
      command: [
        validate_glslang,
        ['--quiet', '-V', '--glsl-version', '450', '-S', stage, '-DSTAGE_' + stage],
        ['--vn', 'workload_' + stage],
        ['-o', '@OUTPUT@', '@INPUT@'],
      ],
    )
  endforeach
  cli_deps += [vulkan_headers_dep, declare_dependency(compile_args: '-DVALIDATE_VULKAN')]
endif
