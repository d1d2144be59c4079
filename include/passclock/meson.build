public_headers = files('base.h', 'diagnostics.h', 'passclock.h', 'query.h', 'scopes.h')
toolkit_headers = files('glfw.h', 'imgui.h', 'sdl3.h', 'snapshot.h', 'toolkit.h')
install_headers(public_headers, toolkit_headers, subdir: 'passclock')
