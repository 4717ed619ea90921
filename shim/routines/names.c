#include "routines/list.h"

#define NAME_TEXT(name, NAME, family, precision, variant) #name,

const char *routine_name(enum routine routine) {
    static const char names[ROUTINE_COUNT][8] = {ALL_ROUTINES(NAME_TEXT)};
    return names[routine];
}
