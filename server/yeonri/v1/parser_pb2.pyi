from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ParseRequest(_message.Message):
    __slots__ = ("id", "documents", "sentences", "words", "scheme", "decoder", "split", "spacing", "trees", "entities", "morphemes")
    ID_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    SENTENCES_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    SCHEME_FIELD_NUMBER: _ClassVar[int]
    DECODER_FIELD_NUMBER: _ClassVar[int]
    SPLIT_FIELD_NUMBER: _ClassVar[int]
    SPACING_FIELD_NUMBER: _ClassVar[int]
    TREES_FIELD_NUMBER: _ClassVar[int]
    ENTITIES_FIELD_NUMBER: _ClassVar[int]
    MORPHEMES_FIELD_NUMBER: _ClassVar[int]
    id: str
    documents: _containers.RepeatedScalarFieldContainer[str]
    sentences: _containers.RepeatedScalarFieldContainer[str]
    words: _containers.RepeatedCompositeFieldContainer[Words]
    scheme: str
    decoder: str
    split: str
    spacing: str
    trees: bool
    entities: bool
    morphemes: bool
    def __init__(self, id: _Optional[str] = ..., documents: _Optional[_Iterable[str]] = ..., sentences: _Optional[_Iterable[str]] = ..., words: _Optional[_Iterable[_Union[Words, _Mapping]]] = ..., scheme: _Optional[str] = ..., decoder: _Optional[str] = ..., split: _Optional[str] = ..., spacing: _Optional[str] = ..., trees: bool = ..., entities: bool = ..., morphemes: bool = ...) -> None: ...

class Words(_message.Message):
    __slots__ = ("forms", "space_after")
    FORMS_FIELD_NUMBER: _ClassVar[int]
    SPACE_AFTER_FIELD_NUMBER: _ClassVar[int]
    forms: _containers.RepeatedScalarFieldContainer[str]
    space_after: _containers.RepeatedScalarFieldContainer[bool]
    def __init__(self, forms: _Optional[_Iterable[str]] = ..., space_after: _Optional[_Iterable[bool]] = ...) -> None: ...

class ParseResponse(_message.Message):
    __slots__ = ("id", "error", "scheme", "relation_names", "upos_names", "entity_names", "errors", "sentence_items", "sentence_starts", "sentence_ends", "word_counts", "entity_counts", "rounds", "converged", "word_starts", "word_ends", "heads", "relations", "upos", "confidences", "agreed", "morpheme_counts", "entity_starts", "entity_ends", "entity_labels", "morpheme_forms", "morpheme_tags", "morpheme_starts", "morpheme_ends")
    class ErrorsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    SCHEME_FIELD_NUMBER: _ClassVar[int]
    RELATION_NAMES_FIELD_NUMBER: _ClassVar[int]
    UPOS_NAMES_FIELD_NUMBER: _ClassVar[int]
    ENTITY_NAMES_FIELD_NUMBER: _ClassVar[int]
    ERRORS_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_ITEMS_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_STARTS_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_ENDS_FIELD_NUMBER: _ClassVar[int]
    WORD_COUNTS_FIELD_NUMBER: _ClassVar[int]
    ENTITY_COUNTS_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_FIELD_NUMBER: _ClassVar[int]
    CONVERGED_FIELD_NUMBER: _ClassVar[int]
    WORD_STARTS_FIELD_NUMBER: _ClassVar[int]
    WORD_ENDS_FIELD_NUMBER: _ClassVar[int]
    HEADS_FIELD_NUMBER: _ClassVar[int]
    RELATIONS_FIELD_NUMBER: _ClassVar[int]
    UPOS_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCES_FIELD_NUMBER: _ClassVar[int]
    AGREED_FIELD_NUMBER: _ClassVar[int]
    MORPHEME_COUNTS_FIELD_NUMBER: _ClassVar[int]
    ENTITY_STARTS_FIELD_NUMBER: _ClassVar[int]
    ENTITY_ENDS_FIELD_NUMBER: _ClassVar[int]
    ENTITY_LABELS_FIELD_NUMBER: _ClassVar[int]
    MORPHEME_FORMS_FIELD_NUMBER: _ClassVar[int]
    MORPHEME_TAGS_FIELD_NUMBER: _ClassVar[int]
    MORPHEME_STARTS_FIELD_NUMBER: _ClassVar[int]
    MORPHEME_ENDS_FIELD_NUMBER: _ClassVar[int]
    id: str
    error: Error
    scheme: str
    relation_names: _containers.RepeatedScalarFieldContainer[str]
    upos_names: _containers.RepeatedScalarFieldContainer[str]
    entity_names: _containers.RepeatedScalarFieldContainer[str]
    errors: _containers.ScalarMap[int, str]
    sentence_items: _containers.RepeatedScalarFieldContainer[int]
    sentence_starts: _containers.RepeatedScalarFieldContainer[int]
    sentence_ends: _containers.RepeatedScalarFieldContainer[int]
    word_counts: _containers.RepeatedScalarFieldContainer[int]
    entity_counts: _containers.RepeatedScalarFieldContainer[int]
    rounds: _containers.RepeatedScalarFieldContainer[int]
    converged: _containers.RepeatedScalarFieldContainer[bool]
    word_starts: _containers.RepeatedScalarFieldContainer[int]
    word_ends: _containers.RepeatedScalarFieldContainer[int]
    heads: _containers.RepeatedScalarFieldContainer[int]
    relations: _containers.RepeatedScalarFieldContainer[int]
    upos: _containers.RepeatedScalarFieldContainer[int]
    confidences: _containers.RepeatedScalarFieldContainer[float]
    agreed: _containers.RepeatedScalarFieldContainer[bool]
    morpheme_counts: _containers.RepeatedScalarFieldContainer[int]
    entity_starts: _containers.RepeatedScalarFieldContainer[int]
    entity_ends: _containers.RepeatedScalarFieldContainer[int]
    entity_labels: _containers.RepeatedScalarFieldContainer[int]
    morpheme_forms: _containers.RepeatedScalarFieldContainer[str]
    morpheme_tags: _containers.RepeatedScalarFieldContainer[str]
    morpheme_starts: _containers.RepeatedScalarFieldContainer[int]
    morpheme_ends: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, id: _Optional[str] = ..., error: _Optional[_Union[Error, _Mapping]] = ..., scheme: _Optional[str] = ..., relation_names: _Optional[_Iterable[str]] = ..., upos_names: _Optional[_Iterable[str]] = ..., entity_names: _Optional[_Iterable[str]] = ..., errors: _Optional[_Mapping[int, str]] = ..., sentence_items: _Optional[_Iterable[int]] = ..., sentence_starts: _Optional[_Iterable[int]] = ..., sentence_ends: _Optional[_Iterable[int]] = ..., word_counts: _Optional[_Iterable[int]] = ..., entity_counts: _Optional[_Iterable[int]] = ..., rounds: _Optional[_Iterable[int]] = ..., converged: _Optional[_Iterable[bool]] = ..., word_starts: _Optional[_Iterable[int]] = ..., word_ends: _Optional[_Iterable[int]] = ..., heads: _Optional[_Iterable[int]] = ..., relations: _Optional[_Iterable[int]] = ..., upos: _Optional[_Iterable[int]] = ..., confidences: _Optional[_Iterable[float]] = ..., agreed: _Optional[_Iterable[bool]] = ..., morpheme_counts: _Optional[_Iterable[int]] = ..., entity_starts: _Optional[_Iterable[int]] = ..., entity_ends: _Optional[_Iterable[int]] = ..., entity_labels: _Optional[_Iterable[int]] = ..., morpheme_forms: _Optional[_Iterable[str]] = ..., morpheme_tags: _Optional[_Iterable[str]] = ..., morpheme_starts: _Optional[_Iterable[int]] = ..., morpheme_ends: _Optional[_Iterable[int]] = ...) -> None: ...

class Error(_message.Message):
    __slots__ = ("code", "message")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: int
    message: str
    def __init__(self, code: _Optional[int] = ..., message: _Optional[str] = ...) -> None: ...

class GetModelRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetModelResponse(_message.Message):
    __slots__ = ("schemes", "decoders", "layers", "limits", "content_hash", "analyser", "dictionary_hash")
    SCHEMES_FIELD_NUMBER: _ClassVar[int]
    DECODERS_FIELD_NUMBER: _ClassVar[int]
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    CONTENT_HASH_FIELD_NUMBER: _ClassVar[int]
    ANALYSER_FIELD_NUMBER: _ClassVar[int]
    DICTIONARY_HASH_FIELD_NUMBER: _ClassVar[int]
    schemes: _containers.RepeatedScalarFieldContainer[str]
    decoders: _containers.RepeatedScalarFieldContainer[str]
    layers: _containers.RepeatedScalarFieldContainer[str]
    limits: Limits
    content_hash: str
    analyser: str
    dictionary_hash: str
    def __init__(self, schemes: _Optional[_Iterable[str]] = ..., decoders: _Optional[_Iterable[str]] = ..., layers: _Optional[_Iterable[str]] = ..., limits: _Optional[_Union[Limits, _Mapping]] = ..., content_hash: _Optional[str] = ..., analyser: _Optional[str] = ..., dictionary_hash: _Optional[str] = ...) -> None: ...

class Limits(_message.Message):
    __slots__ = ("message_bytes", "message_items", "sentence_characters", "sentence_words", "streams")
    MESSAGE_BYTES_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_ITEMS_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_CHARACTERS_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_WORDS_FIELD_NUMBER: _ClassVar[int]
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    message_bytes: int
    message_items: int
    sentence_characters: int
    sentence_words: int
    streams: int
    def __init__(self, message_bytes: _Optional[int] = ..., message_items: _Optional[int] = ..., sentence_characters: _Optional[int] = ..., sentence_words: _Optional[int] = ..., streams: _Optional[int] = ...) -> None: ...
