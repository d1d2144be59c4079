library_sources += files('draw.c', 'state.c')
