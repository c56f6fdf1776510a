"""The reviewer that needs no key."""
