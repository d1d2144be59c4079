#include "cpu/notes.h"

bool pclk_notes_add(pclk_notes *notes, uint64_t frame_serial, const pclk_note_record *note)
{
    uint32_t position;
    do {
        const uint32_t read_position = notes->read_position;
        position = notes->write_position;
        if (position - read_position >= PCLK_MAX_PENDING_NOTES)
            return false;
    } while (!atomic_compare_exchange_weak(&notes->write_position, &position, position + 1));

    const uint32_t index = position % PCLK_MAX_PENDING_NOTES;
    notes->slots[index].frame_serial = frame_serial;
    notes->slots[index].note = *note;
    notes->slots[index].is_ready = true;
    return true;
}

bool pclk_notes_pop(pclk_notes *notes, uint64_t frame_serial, pclk_note_record *note)
{
    const uint32_t index = notes->read_position % PCLK_MAX_PENDING_NOTES;
    if (!notes->slots[index].is_ready || notes->slots[index].frame_serial > frame_serial)
        return false;
    *note = notes->slots[index].note;
    notes->slots[index].is_ready = false;
    notes->read_position++;
    return true;
}
