library_sources += files(
  'arena.c',
  'array.c',
  'hash_map.c',
  'pool.c',
  'queue.c',
  'string_buffer.c',
)
