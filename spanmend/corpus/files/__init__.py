"""From paths to bytes and text, before any format is known.

`sources` says which files make up a corpus, with `folders` for the files in a folder and `remote` for a project.
`packing` and `decoding` turn their bytes into text. `unannotated` leaves out what nobody has labelled, and `remarks`
tells the user of every guess and omission. `earlier` reads a file as it was read for an old review or patch.
"""
