if have_headless_gl
  draw_gl = executable(
    'test-draw-gl',
    'test_gl.c',
    dependencies: [overlay_example_dep, headless_gl_dep],
  )
  test('overlay in GL', draw_gl, timeout: 180)
  test('overlay in GLES 2', draw_gl, args: 'gles2')
endif

if have_vulkan
  test(
    'overlay in Vulkan',
    executable(
      'test-draw-vulkan',
      'test_vulkan.c',
      dependencies: [overlay_example_dep, headless_vk_dep],
    ),
    timeout: 300,
  )
endif
