/** Where no GPU is named, text is read for the one of these that fits it best. */
export const STAND_INS = ['gfx950', 'gfx1100', 'gfx1200', 'gfx1250', 'gfx1030', 'gfx900', 'gfx700'];
