# Writes the start of INPUT's hash to OUTPUT, as a C string.
file(SHA256 ${INPUT} hash)
string(SUBSTRING ${hash} 0 16 hash)
file(WRITE ${OUTPUT} "\"${hash}\"\n")
