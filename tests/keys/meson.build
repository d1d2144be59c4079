x11_dep = dependency('x11', required: false, include_type: 'system')
if not x11_dep.found() or 'sample-minimal' not in sample_programs
  subdir_done()
endif

window_test = executable('test-window', 'test_window.c', dependencies: [test_dep, x11_dep])
keys_linked = executable('linked-game', 'game.c', dependencies: [passclock_dep, sdl2_dep, libgl_dep])
keys_plain = executable('plain-game', 'game.c', dependencies: [disabled_dep, sdl2_dep, libgl_dep])
keys_programs = [keys_linked, keys_plain]

# For each way that a key reaches passclock: the display, and the game's command.
key_paths = {
  'reported by SDL on X11': ['x11', [keys_linked.full_path(), 'report-keys']],
  'reported by SDL on Wayland': ['wayland', [keys_linked.full_path(), 'report-keys']],
}
if have_inject
  keys_programs += [passclock_cli, inject_library]
  under_run = [passclock_cli.full_path(), 'run', '--']
  key_paths += {
    'injected in GL on Wayland': ['wayland', [under_run, keys_plain.full_path()]],
    # tests/run covers X11.
    'forwarded to a linked game on Wayland': ['wayland', [under_run, keys_linked.full_path()]],
  }
endif
if have_inject and 'sample-vulkan-plain' in sample_programs
  keys_programs += sample_programs['sample-vulkan-plain']
  # The full view needs a window of this size.
  vulkan_game = [keys_programs[-1].full_path(), '--size', '640x480', '--limit', '8']
  key_paths += {'injected in Vulkan on X11': ['x11', [under_run, vulkan_game, '--seconds', '300']]}
endif

foreach description, path : key_paths
  foreach keys : ['default', 'rebound']
    test(
      '@0@ hotkeys @1@'.format(keys, description),
      with_display,
      args: [path[0], window_test, keys, path[1]],
      depends: keys_programs,
      env: {'SCREEN': '800x600'},
      timeout: 300,
    )
  endforeach
endforeach
