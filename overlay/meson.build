install_headers('../include/passclock/sdl2.h', subdir: 'passclock')
install_data('JetBrainsMono-OFL.txt', install_dir: get_option('datadir') / 'doc/passclock')

font_dir = ''
foreach dir : ['truetype/jetbrains-mono', 'jetbrains-mono-fonts', 'TTF']
  if import('fs').exists('/usr/share/fonts' / dir / 'JetBrainsMono-Medium.ttf')
    font_dir = '/usr/share/fonts' / dir
  endif
endforeach
if font_dir == ''
  error('The overlay needs the JetBrains Mono font (Debian: fonts-jetbrains-mono)')
endif

# bake-font runs on the build machine, also in a cross build.
add_languages('c', native: true)
bake_font = executable(
  'bake-font',
  'bake_font.c',
  dependencies: [
    dependency('stb', native: true, include_type: 'system').partial_dependency(compile_args: true),
    meson.get_compiler('c', native: true).find_library('m', required: false),
  ],
  c_args: '-Wno-unused-function',
  override_options: ['b_sanitize=none', 'c_std=c2x', 'optimization=0'],
  native: true,
)
library_sources += custom_target(
  input: [font_dir / 'JetBrainsMono-Medium.ttf', font_dir / 'JetBrainsMono-Bold.ttf'],
  output: 'font.c',
  command: [bake_font, '@INPUT@', '@OUTPUT@'],
)
library_sources += files(
  'canvas.c',
  'charts.c',
  'header.c',
  'paint.c',
  'layout_cursor.c',
  'shader_page.c',
  'tables.c',
  'vertices.c',
)
