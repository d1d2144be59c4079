# Headers only: the libraries are opened at run time, and only the one that the game uses.
inject_sources += files('keys.c', 'wayland.c', 'wayland_displays.c', 'x11.c')
inject_sources += files('wayland_client.c', 'xcb_client.c')
foreach name : ['xcb', 'x11', 'inputproto', 'wayland-client', 'xkbcommon']
  headers = dependency(name, required: get_option('inject'), include_type: 'system')
  have_inject = have_inject and headers.found()
  inject_deps += headers.partial_dependency(compile_args: true)
endforeach
