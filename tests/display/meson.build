if not (have_inject and have_gl_preload and have_layer and sample_programs.keys().contains('sample-gl-plain'))
  subdir_done()
endif

mock_display = shared_module(
  'layer-mock-display',
  'mock_display.c',
  '../layer/mock_layer.c',
  include_directories: private_include,
  dependencies: [vulkan_headers_dep, libc_deps],
  gnu_symbol_visibility: 'hidden',
)
configure_file(
  input: '../layer/mock_layer.json.in',
  output: 'mock_display.json',
  configuration: {
    'NAME': 'mock_display',
    'LIBRARY': mock_display.full_path(),
    'EXTENSIONS': '',
  },
)
test_display = executable(
  'test-display',
  'test_display.c',
  '../layer/harness.c',
  dependencies: [test_dep, cli_dep],
)
display_games = [sample_programs['sample-gl-plain'], sample_programs['sample-vulkan-plain']]
foreach display : ['x11', 'wayland']
  test(
    'display-' + display,
    with_display,
    args: [display, test_display],
    env: sample_test['env'] + {
      'GL_GAME': display_games[0].full_path(),
      'VULKAN_GAME': display_games[1].full_path(),
      'MOCK_DIRECTORY': meson.current_build_dir(),
      'SCREEN': '320x240',
    },
    depends: [passclock_cli, inject_library, mock_display, display_games],
    suite: 'timing',
    timeout: 300,
  )
endforeach
