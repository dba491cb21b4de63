"""What Linux and macOS are told about the program and its files. Windows is told by the installer."""

from model.version import VERSION

IDENTIFIER = "org.gradientlab.GradientLab"
EXPERIMENT_TYPE = "application/x-gradient-lab"
TABLE_TYPES = (
    "text/csv",
    "text/tab-separated-values",
    "text/plain",
    "application/vnd.ms-excel",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "application/vnd.oasis.opendocument.spreadsheet",
)
MIME_PACKAGE = f"""<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{EXPERIMENT_TYPE}">
    <comment>Gradient Lab experiment</comment>
    <comment xml:lang="zh_CN">梯度实验室实验</comment>
    <glob pattern="*.gradlab"/>
  </mime-type>
</mime-info>
"""
BUNDLE_INFO = {
    "CFBundleIdentifier": IDENTIFIER,
    "CFBundleName": "Gradient Lab",
    "CFBundlePackageType": "APPL",
    "CFBundleShortVersionString": VERSION,
    "CFBundleDevelopmentRegion": "en",
    "CFBundleLocalizations": ["en", "zh-Hans"],
    "NSHighResolutionCapable": True,
    "CFBundleDocumentTypes": [
        {"CFBundleTypeRole": "Editor", "LSItemContentTypes": [kind], "LSHandlerRank": rank}
        for kind, rank in ((f"{IDENTIFIER}.experiment", "Owner"), ("public.data", "Alternate"))
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": f"{IDENTIFIER}.experiment",
            "UTTypeDescription": "Gradient Lab experiment",
            "UTTypeConformsTo": ["public.data"],
            "UTTypeTagSpecification": {"public.filename-extension": ["gradlab"], "public.mime-type": EXPERIMENT_TYPE},
        }
    ],
}
