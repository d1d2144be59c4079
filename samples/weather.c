/* An example plugin, which animates the sun and the clouds. */
#include "weather.h"

#include <math.h>

constexpr int CLOUDS = 256;

pclk_plugin weather_load(void)
{
    return pclk_plugin_register("weather", "mod");
}

void weather_tick(weather *now, float seconds)
{
    float cover = 0;
    for (int cloud = 1; cloud <= CLOUDS; cloud++)
        cover += sinf(seconds * 0.002F * (float)cloud + (float)(cloud * cloud));
    cover = 0.5F + 0.5F * tanhf(cover / sqrtf(CLOUDS));
    PCLK_COUNT("clouds", CLOUDS);

    now->sun_heading = 1.15F + 0.3F * sinf(seconds * 0.13F);
    now->brightness = 2.9F - 0.5F * cover;
    now->haze = 0.004F + 0.002F * cover;
}
