"""The words of a segment's name that a copy keeps.

An NRRD or NIfTI header does not say who the patient is, so their name cannot be looked for and taken out.
The names in an RT structure set often hold a doctor's.
"""

import re

_WORD = re.compile(r"[A-Z][a-z]+(?=[A-Z])|[^\W\d_]+|\d+")  # SpinalCord is two.
_NUMBER = re.compile(r"\d{1,3}|[3-8]\d\d0")  # A count, or a dose in cGy; never a year.
_LETTERS = frozenset("abcilnprstvx")  # Sides, levels and numerals.
_KNOWN = """
    left right lt rt bilateral upper middle lower superior inferior anterior posterior medial lateral proximal
    distal central peripheral inner outer internal external deep superficial main common small large whole
    total other new old first second third largest normal healthy abnormal primary secondary residual
    recurrent suspicious benign malignant solid cystic non enhancing nonenhancing and or of the in with
    without
    ii iii iv vi vii viii ix xi xii segment segmentation label mask region roi voi target background reference
    overlapping sphere margin rim core zone part level wall lumen cavity tissue organ structure matter
    gtv ctv itv ptv oar tumor tumour lesion nodule mass cyst cancer carcinoma adenoma metastasis metastases
    hemangioma haemangioma glioma glioblastoma meningioma sarcoma lymphoma hcc rcc pdac pnet ipmn edema oedema
    necrosis necrotic resection infarct stroke bleed hemorrhage haemorrhage hematoma haematoma abscess stone
    calcification plaque thrombus embolism aneurysm stenosis polyp fracture scar fibrosis effusion ascites
    fluid air pneumothorax pneumonia consolidation atelectasis opacity emphysema infection collaterals varices
    implant stent catheter body skin fat subcutaneous visceral muscle skeletal bone marrow cartilage nerve
    head neck face torso chest thorax abdomen abdominal pelvis pelvic extremities brain brainstem cerebral
    cerebellum cortex thalamus hippocampus caudate putamen nucleus frontal parietal temporal occipital csf
    skull eye lens optic chiasm sinus mandible maxilla tooth teeth tongue parotid submandibular pharynx larynx
    thyroid gland thymus trachea bronchus bronchi airway lung lobe pulmonary pleura pleural mediastinum breast
    diaphragm heart cardiac myocardium pericardium pericardial atrium atrial appendage ventricle valve lv rv
    coronary aorta aortic artery arteries vein veins vena cava postcava ivc svc vessel trunk portal splenic
    brachiocephalic subclavian carotid jugular iliac femoral celiac coeliac mesenteric sma smv aa lymph node
    esophagus oesophagus stomach duodenum jejunum ileum bowel intestine colon sigmoid rectum appendix liver
    hepatic gall gallbladder bile duct pancreas pancreatic tail spleen adrenal kidney renal medulla parenchyma
    ureter urinary bladder urethra prostate seminal vesicle transition uterus cervix ovary spine spinal cord
    canal vertebra vertebrae vertebral column cervical thoracic lumbar sacrum disc intervertebral rib costal
    sternum clavicle clavicula scapula humerus radius ulna hip femur patella tibia fibula gluteus maximus
    medius minimus autochthon iliopsoas psoas cochlea pituitary lip oral brachial plexus bag couch surface
    bolus ring boost high low mid prv gtvp gtvn ctvp ctvn ptvp ptvn gy mm ct mr mri pet flair adc dwi suv
    ground glass ggo gray grey white enhancement unknown test overlap copy auto manual edited final
"""
_KEPT = frozenset(_KNOWN.split())


def kept_name(name: str) -> str:
    """Any other word becomes an ellipsis. Empty if no word is known."""
    words = _WORD.findall(name)
    if not any(map(_is_known, words)):
        return ""
    may_hold_a_date = sum(map(str.isdecimal, words)) > 2

    def kept(found: re.Match[str]) -> str:
        word = found[0]
        if word.isdecimal():
            return word if _NUMBER.fullmatch(word) and not may_hold_a_date else "…"
        return word if _is_known(word) or word.casefold() in _LETTERS else "…"

    return re.sub(r"[^\w ().,+/…-]", " ", _WORD.sub(kept, name)).strip()


def _is_known(word: str) -> bool:
    return word.casefold() in _KEPT or word.casefold().removesuffix("s") in _KEPT
