# Read alike on both sides of the Atlantic. Django ignores these in settings, in favour of the locale's.
DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i"
