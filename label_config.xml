<View>
  <Style>
    .context { color: #8a8a8a; font-size: 15px }
    .sentence .lsf-htx-richtext, .fix .lsf-htx-richtext { font-size: 21px; line-height: 2 }
    .fix { pointer-events: none }
    .hidden { display: none }
    .panel { background: #8881; border-left: 4px solid #576cc1; border-radius: 6px; margin: 12px 0; padding: 10px 14px }
    .panel p { margin: 2px 0; font-size: 16px }
    .panel .heading { font-size: 12px; font-weight: 600; letter-spacing: .06em; margin-top: 6px; opacity: .65; text-transform: uppercase }
    .panel .aside { font-size: 13px; opacity: .65 }
    .panel del, .panel ins, .panel mark { border-radius: 4px; color: inherit; padding: 1px 5px; text-decoration: none }
    .panel del { background: #e5484d33 }
    .panel ins { background: #30a46c40 }
    .panel mark { background: #ffc53d55 }
    .panel .because { font-size: 14px; margin-left: 14px; opacity: .75 }
    .panel small { font-size: 11px; font-weight: 700; margin-left: 4px }
    .note { margin-top: 8px; max-width: 560px }
  </Style>
  <Labels name="label" toName="text">
    <Label value="PERSON" hotkey="1" background="#e6194b"/>
    <Label value="NORP" hotkey="2" background="#f58231"/>
    <Label value="FAC" hotkey="3" background="#9a6324"/>
    <Label value="ORG" hotkey="4" background="#4363d8"/>
    <Label value="GPE" hotkey="5" background="#2ca02c"/>
    <Label value="LOC" hotkey="6" background="#00b8d9"/>
    <Label value="PRODUCT" hotkey="7" background="#911eb4"/>
    <Label value="EVENT" hotkey="8" background="#f032e6"/>
    <Label value="WORK_OF_ART" hotkey="9" background="#d4b000"/>
    <Label value="LAW" hotkey="0" background="#800000"/>
    <Label value="LANGUAGE" hotkey="q" background="#808000"/>
    <Label value="DATE" hotkey="w" background="#008080"/>
    <Label value="TIME" hotkey="e" background="#000075"/>
    <Label value="PERCENT" hotkey="r" background="#ff7f9f"/>
    <Label value="MONEY" hotkey="t" background="#8bd100"/>
    <Label value="QUANTITY" hotkey="y" background="#a27fff"/>
    <Label value="ORDINAL" hotkey="i" background="#00e0a0"/>
    <Label value="CARDINAL" hotkey="o" background="#6b7785"/>
  </Labels>
  <View className="context"><Text name="before" value="$before" selectionEnabled="false"/></View>
  <View className="sentence"><Text name="text" value="$text" granularity="word" showLabels="true"/></View>
  <View className="context"><Text name="after" value="$after" selectionEnabled="false"/></View>
  <View className="panel">
    <HyperText name="why" value="$why_html" inline="true" selectionEnabled="false" clickableLinks="true"/>
    <View className="fix"><Text name="fix_text" value="$fix_text" selectionEnabled="false" showLabels="true"/></View>
  </View>
  <Choices name="verdict" toName="text" choice="single-radio" showInline="true" required="true"
           requiredMessage="Choose a verdict first: a, s, d, f or g.">
    <Choice value="Accept the fix" alias="accept" hotkey="a"/>
    <Choice value="Keep the original" alias="keep" hotkey="s"/>
    <Choice value="Use my edits" alias="edit" hotkey="d"/>
    <Choice value="Ambiguous" alias="ambiguous" hotkey="f"/>
    <Choice value="Broken tokens or split" alias="broken" hotkey="g"/>
  </Choices>
  <View className="note"><TextArea name="note" toName="text" placeholder="Note (optional)" rows="1" maxSubmissions="1" editable="true"/></View>
  <View className="hidden">
    <Labels name="fix" toName="fix_text">
      <Label value="PERSON" background="#e6194b"/>
      <Label value="NORP" background="#f58231"/>
      <Label value="FAC" background="#9a6324"/>
      <Label value="ORG" background="#4363d8"/>
      <Label value="GPE" background="#2ca02c"/>
      <Label value="LOC" background="#00b8d9"/>
      <Label value="PRODUCT" background="#911eb4"/>
      <Label value="EVENT" background="#f032e6"/>
      <Label value="WORK_OF_ART" background="#d4b000"/>
      <Label value="LAW" background="#800000"/>
      <Label value="LANGUAGE" background="#808000"/>
      <Label value="DATE" background="#008080"/>
      <Label value="TIME" background="#000075"/>
      <Label value="PERCENT" background="#ff7f9f"/>
      <Label value="MONEY" background="#8bd100"/>
      <Label value="QUANTITY" background="#a27fff"/>
      <Label value="ORDINAL" background="#00e0a0"/>
      <Label value="CARDINAL" background="#6b7785"/>
    </Labels>
  </View>
</View>
