cli_sources += files('ctl.c', 'game.c', 'top.c', 'view.c')
cli_deps += curses_dep
