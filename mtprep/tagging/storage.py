"""Saving and loading of taggers as bundles. docs/tagging.md describes the format."""

from typing import Any

from numpy.typing import NDArray

from mtprep.errors import MtprepError, validate_choice
from mtprep.files import StrPath
from mtprep.files.bundle import Bundle, load_bundle, save_bundle
from mtprep.tagging.model import CrfModel, EnsembleModel, Model, NetworkModel
from mtprep.tagging.sequence.labels import Transitions

BUNDLE_TYPE = "tagger"
FORMAT_VERSION = 2  # A tagger with only CRF passes is still written as version 1.

# Stored keys that are also the names of model fields.
_INFO_KEYS = ("tags", "scale", "temperature", "joins_all", "layer", "dictionary", "card")
_PASS_KEYS = ("before", "above")
_CRF_ARRAY_KEYS = ("hashes", "entries", "weights", "templates")

Arrays = dict[str, NDArray[Any]]


def _add_prefix(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def _group_by_prefix(arrays: Arrays) -> dict[str, Arrays]:
    """Split the keys of `arrays` at the first dot. This is the inverse of `_add_prefix`."""
    groups: dict[str, Arrays] = {}
    for key, array in arrays.items():
        prefix, _, name = key.partition(".")
        groups.setdefault(prefix, {})[name] = array
    return groups


def serialize_model(model: Model) -> Bundle:
    """Return the JSON values and arrays of `model`. A nested model's arrays get a key prefix."""
    info = {key: getattr(model, key) for key in ("architecture", *_INFO_KEYS)}
    arrays = model.transitions._asdict() | {"vocabulary": model.vocabulary}
    submodels = {key: submodel for key in _PASS_KEYS if (submodel := getattr(model, key))}
    if isinstance(model, CrfModel):
        arrays |= {key: getattr(model, key) for key in _CRF_ARRAY_KEYS}
    elif isinstance(model, NetworkModel):
        info["design"] = model.network_config
        arrays["tokenizer"] = model.tokenizer
        arrays |= _add_prefix("parameters", model.parameters)
    elif isinstance(model, EnsembleModel):
        info["shares"] = model.member_weights
        if model.legal:
            arrays |= _add_prefix("legal", model.legal._asdict())
        submodels |= {f"member{index}": member for index, member in enumerate(model.members)}
    for key, submodel in submodels.items():
        info[key], submodel_arrays = serialize_model(submodel)
        arrays |= _add_prefix(key, submodel_arrays)
    return Bundle(info, arrays)


def _deserialize_model(info: dict[str, Any], arrays: Arrays) -> Model:
    architecture = info["architecture"]
    validate_choice("architecture", architecture, ("crf", "network", "ensemble"))
    groups = _group_by_prefix(arrays)
    fields: dict[str, Any] = {key: info[key] for key in _INFO_KEYS}
    fields |= {key: _deserialize_model(info[key], groups[key]) for key in _PASS_KEYS if key in info}
    fields["tags"] = tuple(info["tags"])
    fields["vocabulary"] = arrays["vocabulary"]
    fields["transitions"] = Transitions(arrays["between"], arrays["within"])
    if architecture == "crf":
        fields |= {key: arrays[key] for key in _CRF_ARRAY_KEYS}
        return CrfModel(**fields)
    if architecture == "network":
        return NetworkModel(
            **fields,
            network_config=info["design"],
            parameters=groups["parameters"],
            tokenizer=arrays["tokenizer"],
        )
    member_keys = [f"member{index}" for index in range(len(info["shares"]))]
    return EnsembleModel(
        **fields,
        members=tuple(_deserialize_model(info[key], groups[key]) for key in member_keys),
        member_weights=info["shares"],
        legal=Transitions(**groups["legal"]) if "legal" in groups else None,
    )


def save_model(model: Model, path: StrPath) -> None:
    """Write `model` to the file `path`, in the oldest format version that can hold it."""
    is_crf = all(isinstance(submodel, CrfModel) for submodel in (model, *model.submodels))
    save_bundle(path, BUNDLE_TYPE, 1 if is_crf else FORMAT_VERSION, serialize_model(model))


def load_model(path: StrPath) -> Model:
    """Read the model in the file `path`. Raises MtprepError if it is not a valid tagger."""
    info, arrays = load_bundle(path, BUNDLE_TYPE, FORMAT_VERSION)
    try:
        model = _deserialize_model(info, arrays)
        model.validate_fields()
    except MtprepError as error:
        reason = error.message
    except KeyError as error:
        reason = f"the key {error} is missing"
    except (AttributeError, RecursionError, TypeError, ValueError) as error:
        reason = f"a value has the wrong type or structure ({error})"
    else:
        return model
    raise MtprepError(f"invalid tagger model: {reason}. Train it again", path)
