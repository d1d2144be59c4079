library_sources += files(
  'diagnostics.c',
  'fields.c',
  'nodes.c',
)
