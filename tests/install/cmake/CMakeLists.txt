cmake_minimum_required(VERSION 4.4)
project(game C)
find_package(passclock 0.1 REQUIRED)
find_package(SDL2 REQUIRED)

foreach(flavour passclock static)
  add_executable(game-${flavour} minimal.c)
  target_link_libraries(game-${flavour} passclock::${flavour} SDL2::SDL2 GL)
endforeach()
