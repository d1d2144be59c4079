/* What the weather plugin exports. The game finds these by name, in a shared object. */
#ifndef SAMPLES_WEATHER_H
#define SAMPLES_WEATHER_H

#include <passclock/passclock.h>

typedef struct weather {
    float sun_heading; /* radians */
    float brightness, haze;
} weather;

/* Returns the plugin's slot, to which the game attributes the time of each call into the plugin. */
typedef pclk_plugin weather_load_fn(void);
typedef void weather_tick_fn(weather *now, float seconds);

weather_load_fn weather_load;
weather_tick_fn weather_tick;

#endif
