have_layer = have_vulkan
if not have_layer
  subdir_done()
endif

inject_sources += files(
  'commands.c',
  'compiles.c',
  'device.c',
  'draws.c',
  'entry.c',
  'instance.c',
  'memory.c',
  'names.c',
  'objects.c',
  'overlay.c',
  'passes.c',
  'present.c',
  'present_wait.c',
  'queue.c',
  'shader_code.c',
  'shaders.c',
  'surface.c',
  'table.c',
  'work.c',
)
inject_deps += vulkan_headers_dep
subdir('implicit_layer.d')
