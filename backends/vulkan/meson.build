install_headers('../../include/passclock/vulkan.h', subdir: 'passclock')

vulkan_dep = dependency('vulkan', required: get_option('vulkan'), include_type: 'system')
glslang = find_program('glslangValidator', native: true, required: get_option('vulkan'))
have_vulkan = vulkan_dep.found() and glslang.found()
# Entry points come from the game, so the library never links libvulkan.
vulkan_headers_dep = vulkan_dep.partial_dependency(compile_args: true, includes: true)
if not have_vulkan
  library_sources += files('../../api/vulkan_stubs.c')
  subdir_done()
endif

library_deps += vulkan_headers_dep
library_sources += files(
  '../../api/vulkan.c',
  'backend.c',
  'device.c',
  'entry_points.c',
  'queue.c',
  'submit.c',
)
subdir('draw')
