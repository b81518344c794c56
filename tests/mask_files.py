"""Mask files on the phantom, laid out by hand as their formats' documents say."""

from pathlib import Path

import nibabel
import numpy as np
import phantom
import pydicom
from pydicom import uid


def box(i0, j0, k0, i1, j1, k1):
    voxels = np.zeros(phantom.SIZE[::-1], bool)
    voxels[k0:k1, j0:j1, i0:i1] = True
    return voxels


LIVER, TUMOUR = box(4, 10, 5, 20, 30, 15), box(8, 14, 7, 12, 19, 10)


def whole(structure, size=phantom.SIZE):
    voxels = np.zeros(size[::-1], bool)
    if structure:
        structure.box_in(voxels)[:] = structure.voxels
    return voxels


def write_seg_nrrd(path: Path, layers, segments, start=(0, 0, 0)) -> Path:
    """`layers` are [k, j, i], and are cropped to begin at the phantom's voxel `start`."""
    values = np.stack(layers, axis=-1).astype(np.uint8)[start[2] :, start[1] :, start[0] :]
    steps = " ".join(str(tuple(row)).replace(" ", "") for row in np.diag(phantom.SPACING).tolist())
    origin = np.add(phantom.ORIGIN_LPS, np.multiply(start, phantom.SPACING))
    sizes = " ".join(map(str, values.shape[2::-1]))
    lines = ["NRRD0004", "type: uchar", "encoding: raw", "space: left-posterior-superior"]
    if len(layers) > 1:
        lines += ["dimension: 4", f"sizes: {len(layers)} {sizes}", "kinds: list domain domain domain"]
        lines += [f"space directions: none {steps}"]
    else:
        lines += ["dimension: 3", f"sizes: {sizes}", f"space directions: {steps}"]
    lines += ["space origin: ({},{},{})".format(*origin)]
    for number, fields in enumerate(segments):
        lines += [f"Segment{number}_{key}:={value}" for key, value in fields.items()]
    path.write_bytes("\n".join([*lines, "", ""]).encode() + values.tobytes())
    return path


def segment(name, value=1, layer=0, **more):
    return {"Name": name, "LabelValue": value, "Layer": layer, **more}


def write_named_nifti(path: Path, labels, names) -> Path:
    rows = "\n".join(
        f'<Label Key="{label}" Red="0.0" Green="0.5019607843137255" Blue="1.0"><![CDATA[{name}]]></Label>'
        for label, name in names.items()
    )
    text = f"<CaretExtension><Date>2013-07-14</Date><LabelTable>{rows}</LabelTable></CaretExtension>"
    volume = nibabel.Nifti1Image(labels.astype(np.uint8).T, phantom.ras_affine())
    volume.header.extensions.append(nibabel.nifti1.Nifti1Extension(0, text.encode()))
    volume.to_filename(path)
    return path


def rectangle(i0, j0, i1, j1, k):
    """Along voxels' edges, in the middle of slice k, in voxel coordinates."""
    return np.array([(i0, j0, k + 0.5), (i1, j0, k + 0.5), (i1, j1, k + 0.5), (i0, j1, k + 0.5)])


def in_phantom(points):
    return (points - 0.5) * phantom.SPACING + phantom.ORIGIN_LPS


def write_structure_set(path: Path, regions, syntax=uid.ImplicitVRLittleEndian) -> Path:
    """`regions` has each name's contours, in LPS."""
    dataset = pydicom.Dataset()
    dataset.file_meta = pydicom.dataset.FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.SOPClassUID, dataset.SOPInstanceUID = uid.RTStructureSetStorage, uid.generate_uid()
    dataset.Modality, dataset.StructureSetDate = "RTSTRUCT", "19310417"
    dataset.PatientName = dataset.StructureSetName = phantom.PATIENT_NAME
    dataset.PatientID = phantom.PATIENT_ID
    dataset.StructureSetROISequence, dataset.ROIContourSequence = [], []
    for number, (name, outlines) in enumerate(regions.items(), 3):
        contours = [
            phantom.item(
                ContourGeometricType="CLOSED_PLANAR" if len(points) > 1 else "POINT",
                ContourData=np.round(points, 4).ravel().tolist(),
            )[0]
            for points in outlines
        ]
        drawing = phantom.item(
            ReferencedROINumber=number, ROIDisplayColor=[0, 128, 255], ContourSequence=contours
        )
        dataset.StructureSetROISequence += phantom.item(ROINumber=number, ROIName=name)
        dataset.ROIContourSequence.insert(0, drawing[0])
    return phantom.save_dicom(dataset, path)
