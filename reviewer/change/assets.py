"""File names that mean binary data with no source in it: images, fonts, media, documents, archives, data."""

# Executables and libraries are left out on purpose: they are code that nobody can read, which a report should say.
_SUFFIXES_BY_KIND = {
    "image": "apng avif bmp cur dng gif heic heif icns ico jfif jp2 jpeg jpg jxl png svgz tif tiff webp",
    "texture": "astc dds exr hdr ktx ktx2 tga",
    "artwork": "ai car fig icc icm lottie psd riv sketch xcf",
    "font": "eot otf pfb ttc ttf woff woff2",
    "sound": "aac aif aiff caf flac m4a mid midi mp3 oga ogg opus wav wma",
    "video": "3gp avi flv m4v mkv mov mp4 mpeg mpg ogv webm wmv",
    "scene": "3ds 3mf blend dwg fbx glb ply stl usdz",
    "document": "doc docx epub numbers odg odp ods odt pages pdf ppt pptx vsdx xls xlsx",
    "archive": "7z br bz2 gz lz4 lzma rar tar tgz xz zip zst",
    "data": "arrow avro bson cbor db duckdb feather mmdb msgpack orc parquet pcap pcapng sqlite sqlite3 tfrecord",
    "science": "dbf dcm dta fits gpkg h5 hdf5 mat nc nii npy npz sas7bdat sav shp shx",
    "model": "gguf mlmodel onnx safetensors",
    "translation": "mo qm",
    "desktop": "ds_store",
}
ASSET_SUFFIXES = tuple(f".{suffix}" for suffixes in _SUFFIXES_BY_KIND.values() for suffix in suffixes.split())


def is_asset(path: str) -> bool:
    return path.lower().endswith(ASSET_SUFFIXES)
