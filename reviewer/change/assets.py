"""File names that mean binary data with no source in it: images, fonts, media, documents, archives, data."""

# Executables and libraries are left out on purpose: they are code that nobody can read, which a report should say.
_SUFFIXES_BY_KIND = {
    "image": "ai apng avif bmp cur dds exr gif heic heif icns ico jpeg jpg jxl png psd sketch tga tif tiff webp xcf",
    "font": "eot otf ttc ttf woff woff2",
    "sound": "aac aif aiff flac m4a mid midi mp3 oga ogg opus wav wma",
    "video": "avi flv m4v mkv mov mp4 mpeg mpg ogv webm wmv",
    "scene": "blend fbx glb usdz",
    "document": "doc docx epub odp ods odt pdf ppt pptx xls xlsx",
    "archive": "7z br bz2 gz lz4 rar tar tgz xz zip zst",
    "data": "arrow avro db feather gguf h5 hdf5 mo npy npz onnx orc parquet safetensors sqlite sqlite3",
    "desktop": "ds_store",
}
ASSET_SUFFIXES = tuple(f".{suffix}" for suffixes in _SUFFIXES_BY_KIND.values() for suffix in suffixes.split())


def is_asset(path: str) -> bool:
    return path.lower().endswith(ASSET_SUFFIXES)
