glslang = find_program('glslangValidator', native: true)
foreach stage : ['vert', 'frag']
  library_sources += custom_target(
    input: 'quads.' + stage,
    output: 'quads_@0@.h'.format(stage),
    command: [glslang, '--quiet', '-V', '--vn', 'pclk_quads_' + stage, '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach
library_sources += files('draw.c', 'objects.c', 'pending.c', 'upload.c', 'quads.c')
