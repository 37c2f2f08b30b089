from pipeline.questions.options import PathName as PathName
