"""Files in, documents and statements out. Readers never touch the store."""
