#include "inject/stacks/channel.h"

#include "os/os.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>

static_assert(sizeof(pclk_stacks_message) == 39'040 && sizeof(pclk_snapshot) == 32'816 &&
                  offsetof(pclk_stacks_channel, snapshots) == 1'063'584,
              "the layout must not depend on the ABI; change PCLK_CHANNEL_VERSION with it");

int pclk_channel_open_address(const char *run_directory, struct sockaddr_un *address)
{
    const int directory_fd = open(run_directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    snprintf(address->sun_path, sizeof address->sun_path, "/proc/self/fd/%d/stacks", directory_fd);
    return directory_fd;
}

static void write_queue(pclk_stacks_channel *channel, uint32_t position, const void *bytes,
                        size_t size)
{
    const size_t offset = position % PCLK_CHANNEL_QUEUE_SIZE;
    const size_t first_size = PCLK_MIN(size, PCLK_CHANNEL_QUEUE_SIZE - offset);
    memcpy(channel->queue + offset, bytes, first_size);
    memcpy(channel->queue, (const char *)bytes + first_size, size - first_size);
}

static void read_queue(const pclk_stacks_channel *channel, uint32_t position, void *bytes,
                       size_t size)
{
    const size_t offset = position % PCLK_CHANNEL_QUEUE_SIZE;
    const size_t first_size = PCLK_MIN(size, PCLK_CHANNEL_QUEUE_SIZE - offset);
    memcpy(bytes, channel->queue + offset, first_size);
    memcpy((char *)bytes + first_size, channel->queue, size - first_size);
}

bool pclk_channel_send(pclk_stacks_channel *channel, const pclk_stacks_message *message,
                       size_t size)
{
    const uint32_t position = channel->queue_write_position, header = (uint32_t)size;
    const uint32_t used_size = position - channel->queue_read_position;
    if (used_size > PCLK_CHANNEL_QUEUE_SIZE - sizeof header - size) {
        channel->dropped_message_count++;
        return false;
    }
    write_queue(channel, position, &header, sizeof header);
    write_queue(channel, position + (uint32_t)sizeof header, message, size);
    channel->queue_write_position = position + (uint32_t)sizeof header + header;
    return true;
}

bool pclk_channel_receive(pclk_stacks_channel *channel, pclk_stacks_message *message)
{
    const uint32_t position = channel->queue_read_position;
    if (position == channel->queue_write_position)
        return false;
    uint32_t size;
    read_queue(channel, position, &size, sizeof size);
    read_queue(channel, position + (uint32_t)sizeof size, message, PCLK_MIN(size, sizeof *message));
    channel->queue_read_position = position + (uint32_t)sizeof size + size;
    return true;
}
