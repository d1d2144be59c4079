#include "tests/install/examples/check.h"

void run_weather_script(void)
{
}

int main(void)
{
    pclk_init(NULL);
    run_frames(tick_weather);
    assert_measured("weather");
}
